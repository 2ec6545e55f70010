; Intrinsic that returns a struct with an i1.
; RUN: %opt -passes='gpu-promote-bools,verify<gpu-bools>' -S %s -o %t.ll
; RUN: FileCheck %s < %t.ll
; RUN: (%lli %t.ll && exit 1 || test $? = 1)

; CHECK: alloca { i32, i8 }
; CHECK: call { i32, i1 } @llvm.uadd.with.overflow
declare { i32, i1 } @llvm.uadd.with.overflow.i32(i32, i32)
define i32 @main() {
  %slot = alloca { i32, i1 }
  %s = call { i32, i1 } @llvm.uadd.with.overflow.i32(i32 -1, i32 1)
  store { i32, i1 } %s, ptr %slot
  %l = load { i32, i1 }, ptr %slot
  %o = extractvalue { i32, i1 } %l, 1
  %r = zext i1 %o to i32
  ret i32 %r
}
