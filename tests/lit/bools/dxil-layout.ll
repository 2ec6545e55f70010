; Where the data layout gives an i1 four bytes and an i8 one, members keep their four.
; RUN: %opt -passes='gpu-promote-bools,verify<gpu-bools>' -S %s | FileCheck %s
target datalayout = "e-i1:32-i8:8"

; CHECK: @flags = global [2 x i32] [i32 0, i32 1]
; CHECK: load i8
@flags = global [2 x i1] [i1 false, i1 true]

define i1 @second() {
  %p = getelementptr i8, ptr @flags, i32 4
  %v = load i1, ptr %p
  ret i1 %v
}

; The three bytes above a member's own are padding.
; CHECK: trunc i32 %v to i1
define i32 @member([2 x i1] %both) {
  %v = extractvalue [2 x i1] %both, 0
  %number = zext i1 %v to i32
  ret i32 %number
}
