; Bit mask built from a bool vector.
; RUN: %opt -passes='gpu-promote-bools,verify<gpu-bools>' -S %s -o %t.ll
; RUN: FileCheck %s < %t.ll

; CHECK: %c = icmp ne <8 x i32>
; CHECK-NEXT: %m = bitcast <8 x i1> %c to i8
define i8 @f(<8 x i32> %a) {
  %c = icmp ne <8 x i32> %a, zeroinitializer
  %m = bitcast <8 x i1> %c to i8
  ret i8 %m
}
