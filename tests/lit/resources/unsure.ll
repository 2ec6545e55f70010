; Each of these operands looks as if it had one source, and must stay as it is.
; RUN: %opt -passes='print<gpu-resources><callee=use>' -disable-output %s 2>&1 | FileCheck --match-full-lines %s
; RUN: %opt -passes='gpu-resolve-resources<callee=use>' -S %s | FileCheck %s --check-prefix=IR
; IR-COUNT-5: call void (...) @use({{.*}} %v)

declare void @use(...)
declare void @unknown(ptr)
declare ptr @__translate_sampler_initializer(i32)
@kept = global ptr null
@g = addrspace(1) global i32 0

; CHECK: @escaped_on_the_other_path: @use operand 0 = unknown: its slot is passed to @unknown
define void @escaped_on_the_other_path(i1 %c) {
entry:
  %outer = alloca ptr
  %inner = alloca i32
  store i32 1, ptr %inner
  br i1 %c, label %escapes, label %points
escapes:
  store ptr %outer, ptr @kept
  br label %join
points:
  store ptr %inner, ptr %outer
  br label %join
join:
  call void @unknown(ptr %outer)
  %v = load i32, ptr %inner
  call void (...) @use(i32 %v)
  ret void
}

; CHECK-NEXT: @frozen: @use operand 0 = unknown: it is computed by freeze
define void @frozen(i1 %c) {
  %perhaps = select i1 %c, i32 7, i32 undef
  %v = freeze i32 %perhaps
  call void (...) @use(i32 %v)
  ret void
}

; CHECK-NEXT: @cast_from_another_space: @use operand 0 = unknown: it is computed by a cast that changes it
define void @cast_from_another_space(ptr addrspace(1) %a) {
  %bits = ptrtoint ptr addrspace(1) %a to i64
  %local = inttoptr i64 %bits to ptr addrspace(3)
  %v = addrspacecast ptr addrspace(3) %local to ptr addrspace(4)
  call void (...) @use(ptr addrspace(4) %v)
  ret void
}

; CHECK-NEXT: @two_spaces: @use operand 0 = @g
define void @two_spaces(i1 %c) {
  %generic = addrspacecast ptr addrspace(1) @g to ptr addrspace(4)
  %one = ptrtoint ptr addrspace(4) %generic to i64
  %v = select i1 %c, i64 %one, i64 ptrtoint (ptr addrspace(1) @g to i64)
  call void (...) @use(i64 %v)
  ret void
}

; CHECK-NEXT: @sampler_or_bits: @use operand 0 = i32 18
define void @sampler_or_bits(i1 %c) {
  %sampler = call ptr @__translate_sampler_initializer(i32 18)
  %number = ptrtoint ptr %sampler to i32
  %v = select i1 %c, i32 %number, i32 18
  call void (...) @use(i32 %v)
  ret void
}
