; Promoted function named in an initializer.
; RUN: %opt -passes='gpu-promote-bools,verify<gpu-bools>' -S %s -o %t.ll
; RUN: FileCheck %s < %t.ll
; RUN: (%lli %t.ll && exit 1 || test $? = 1)

; CHECK: @table = constant [1 x ptr] [ptr @inv]
; CHECK: define i8 @inv(i8 %b)
@table = constant [1 x ptr] [ptr @inv]
define i1 @inv(i1 %b) {
  %n = xor i1 %b, true
  ret i1 %n
}
define i32 @main() {
  %fp = load ptr, ptr @table
  %v = call i1 %fp(i1 false)
  %r = zext i1 %v to i32
  ret i32 %r
}
