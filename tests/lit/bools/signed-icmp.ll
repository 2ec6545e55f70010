; Signed comparison of bools.
; RUN: %opt -passes='gpu-promote-bools,verify<gpu-bools>' -S %s -o %t.ll
; RUN: FileCheck %s < %t.ll
; RUN: (%lli %t.ll && exit 1 || test $? = 1)

; CHECK: icmp slt i1
define i32 @lt(i1 %a, i1 %b) {
  %c = icmp slt i1 %a, %b
  %r = zext i1 %c to i32
  ret i32 %r
}
define i32 @main() {
  %r = call i32 @lt(i1 true, i1 false)
  ret i32 %r
}
