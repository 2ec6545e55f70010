; A vector that is written as a cast has no lanes to look at.
; REQUIRES: llvm22
; RUN: %opt -passes=gpu-promote-bools -S %s | FileCheck %s

; CHECK: store { i8 } { i8 6 }, ptr %p
define void @folded(ptr %p) {
  store { <4 x i1> } { <4 x i1> bitcast (<1 x i4> <i4 6> to <4 x i1>) }, ptr %p
  ret void
}
