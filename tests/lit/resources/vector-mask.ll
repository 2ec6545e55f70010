; A vector of conditions chooses each lane by itself.
; RUN: %opt -passes='print<gpu-resources><callee=use>' -disable-output %s 2>&1 | grep 'operand 0 = %%b$'
target triple = "spir64-unknown-unknown"

declare void @use(i64)

define spir_kernel void @k(i64 %a, i64 %b) {
  %slot = alloca i8
  store i8 1, ptr %slot
  %mask = load <8 x i1>, ptr %slot
  %as = insertelement <8 x i64> zeroinitializer, i64 %a, i32 1
  %bs = insertelement <8 x i64> zeroinitializer, i64 %b, i32 1
  %chosen = select <8 x i1> %mask, <8 x i64> %as, <8 x i64> %bs
  %image = extractelement <8 x i64> %chosen, i32 1
  call void @use(i64 %image)
  ret void
}
