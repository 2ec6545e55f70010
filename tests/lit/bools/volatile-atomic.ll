; Volatile and atomic accesses.
; RUN: %opt -passes='gpu-promote-bools,verify<gpu-bools>' -S %s -o %t.ll
; RUN: FileCheck %s < %t.ll

; CHECK: load volatile i8
; CHECK: store atomic i32 %z, ptr %q release
; CHECK: load atomic i32, ptr %q acquire
define i32 @f(ptr %p) {
  %b = load volatile i1, ptr %p
  %z = zext i1 %b to i32
  %s = alloca { i1, i32 }
  %q = getelementptr { i1, i32 }, ptr %s, i32 0, i32 1
  store atomic i32 %z, ptr %q release, align 4
  %v = load atomic i32, ptr %q acquire, align 4
  ret i32 %v
}
