; Truncation to i1 keeps only bit 0.
; RUN: %opt -passes='gpu-promote-bools,verify<gpu-bools>' -S %s -o %t.ll
; RUN: FileCheck %s < %t.ll
; RUN: (%lli %t.ll && exit 1 || test $? = 1)

; CHECK: %t = trunc i8 %x to i1
define i32 @f(i8 %x) {
  %t = trunc i8 %x to i1
  %c = icmp eq i1 %t, false
  %r = zext i1 %c to i32
  ret i32 %r
}
define i32 @main() {
  %r = call i32 @f(i8 2)
  ret i32 %r
}
