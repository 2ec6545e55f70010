; A bfloat has 16 bits like a half, but 7 of fraction and the exponent of a float.
; REQUIRES: llvm17
; RUN: %opt -passes='gpu-legalize-types,always-inline,function(instsimplify)' -S %s | FileCheck %s
declare bfloat @llvm.ldexp.bf16.i32(bfloat, i32)

define internal bfloat @scale(bfloat %x, i32 %n) alwaysinline {
  %scaled = call bfloat @llvm.ldexp.bf16.i32(bfloat %x, i32 %n)
  ret bfloat %scaled
}

define internal bfloat @convert(i32 %low, i32 %high) alwaysinline {
  %wide.low = zext i32 %low to i128
  %wide.high = zext i32 %high to i128
  %shifted = shl i128 %wide.high, 32
  %whole = or i128 %shifted, %wide.low
  %number = uitofp i128 %whole to bfloat
  ret bfloat %number
}

; 1.5 * 2^100.
; CHECK-LABEL: @large_power(
; CHECK-NEXT:  ret bfloat 0xR71C0
define bfloat @large_power() {
  %result = call bfloat @scale(bfloat 1.5, i32 100)
  ret bfloat %result
}

; 2^40 + 2^32 + 1 is just above a tie. A float on the way would drop the 1, and the tie then go down.
; CHECK-LABEL: @rounds_once(
; CHECK-NEXT:  ret bfloat 0xR5381
define bfloat @rounds_once() {
  %result = call bfloat @convert(i32 1, i32 257)
  ret bfloat %result
}
