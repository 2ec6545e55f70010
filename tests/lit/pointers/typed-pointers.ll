; UNSUPPORTED: llvm15
; RUN: %opt-typed -passes='gpu-lower-pointers,verify<gpu-pointers>' -S %s | FileCheck %s

; CHECK: [[P:%.*]] = getelementptr inbounds [4 x float], [4 x float]* %slot, i32 0, i32 2
; CHECK-NEXT: load float, float* [[P]]
define i32 @cast() {
  %slot = alloca [4 x float]
  %bytes = bitcast [4 x float]* %slot to i8*
  %third = getelementptr i8, i8* %bytes, i32 8
  %word = bitcast i8* %third to i32*
  %value = load i32, i32* %word
  ret i32 %value
}
