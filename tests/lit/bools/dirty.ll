; Bytes whose upper bits may be anything are masked, and constants keep their names and their place in metadata.
; RUN: %opt -passes='gpu-promote-bools,verify<gpu-bools>' -S %s | FileCheck %s

; CHECK: @mask = global i8 0
@mask = global <8 x i1> zeroinitializer
@other = alias i1 (), ptr @extended

; CHECK-LABEL: @frozen(
; CHECK: and i8 {{%.*}}, 1
define i32 @frozen({ i1, i32 } %pair) {
  %fixed = freeze { i1, i32 } %pair
  %flag = extractvalue { i1, i32 } %fixed, 0
  %number = zext i1 %flag to i32
  ret i32 %number
}

define signext i1 @extended() {
  ret i1 true
}

; CHECK-LABEL: @through_alias(
; CHECK: and i8 %flag, 1
define i1 @through_alias() {
  %flag = call i1 @other()
  ret i1 %flag
}

; CHECK-LABEL: @first_lane(
; CHECK-NEXT: ret ptr @mask
define ptr @first_lane() {
  %lane = getelementptr <8 x i1>, ptr @mask, i64 0, i64 0
  ret ptr %lane
}

; CHECK: !0 = !{ptr getelementptr (i8, ptr @mask, i64 4)}
!notes = !{!0}
!0 = !{ptr getelementptr (i8, ptr @mask, i64 4)}
