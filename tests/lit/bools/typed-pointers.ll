; UNSUPPORTED: llvm15
; RUN: %opt-typed -passes='gpu-promote-bools,verify<gpu-bools>' -S %s | FileCheck %s

; CHECK: %List = type { i8, %List*, i8 (i8*)* }
; CHECK: @head = global %List { i8 1, %List* @head, i8 (i8*)* @read }
; CHECK: @first = global i8* getelementptr inbounds (%List, %List* @head, i32 0, i32 0)
%List = type { i1, %List*, i1 (i1*)* }
@head = global %List { i1 true, %List* @head, i1 (i1*)* @read }
@first = global i1* getelementptr (%List, %List* @head, i32 0, i32 0)

declare void @__builtin_IB_flag(i1*)

; CHECK:      define i8 @read(i8* %p)
; CHECK-NEXT:   %1 = bitcast i8* %p to i1*
; CHECK-NEXT:   call void @__builtin_IB_flag(i1* %1)
; CHECK-NEXT:   store i8 0, i8* %p
; CHECK-NEXT:   %v = load i8, i8* %p
define i1 @read(i1* %p) {
  call void @__builtin_IB_flag(i1* %p)
  %byte = bitcast i1* %p to i8*
  store i8 0, i8* %byte
  %v = load i1, i1* %p
  ret i1 %v
}

; CHECK: !0 = !{i8* getelementptr inbounds (%List, %List* @head, i32 1, i32 0), void ()* bitcast (i8 (i8*)* @read to void ()*)}
!notes = !{!0}
!0 = !{i1* getelementptr inbounds (%List, %List* @head, i32 1, i32 0), void ()* bitcast (i1 (i1*)* @read to void ()*)}
