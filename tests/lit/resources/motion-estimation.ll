; The images and the sampler of IGC's builtins for motion estimation.
; RUN: %opt -passes='print<gpu-resources>' -disable-output %s 2>&1 | FileCheck %s --implicit-check-not=operand
; CHECK: _ime operand 3 = %source
; CHECK: _ime operand 4 = %reference
; CHECK: _new operand 1 = %source
; CHECK: _new operand 2 = %reference
; CHECK: _new operand 3 = %reference
; CHECK: _new operand 4 = %sampler
declare void @__builtin_IB_vme_send_ime(i32, i32, i32, i64, i64, i32)
declare void @__builtin_IB_vme_send_ime_new(i32, i64, i64, i64, i64)

define spir_kernel void @k(i64 %source, i64 %reference, i64 %sampler) {
  call void @__builtin_IB_vme_send_ime(i32 0, i32 0, i32 0, i64 %source, i64 %reference, i32 0)
  call void @__builtin_IB_vme_send_ime_new(i32 0, i64 %source, i64 %reference, i64 %reference, i64 %sampler)
  ret void
}
