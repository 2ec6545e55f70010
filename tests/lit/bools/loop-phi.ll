; Bool carried round a loop.
; RUN: %opt -passes='gpu-promote-bools,verify<gpu-bools>' -S %s -o %t.ll
; RUN: FileCheck %s < %t.ll
; RUN: (%lli %t.ll && exit 1 || test $? = 1)

; CHECK: %b = phi i8
define i32 @main() {
entry:
  %slot = alloca i1
  store i1 false, ptr %slot
  %init = load i1, ptr %slot
  br label %loop
loop:
  %b = phi i1 [ %init, %entry ], [ %n, %loop ]
  %i = phi i32 [ 0, %entry ], [ %j, %loop ]
  %n = xor i1 %b, true
  %j = add i32 %i, 1
  %c = icmp ult i32 %j, 3
  br i1 %c, label %loop, label %exit
exit:
  %r = zext i1 %n to i32
  ret i32 %r
}
