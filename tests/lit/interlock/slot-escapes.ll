; Code that we do not see may use an ordered handle that it can reach through memory.
; REQUIRES: llvm22
; RUN: %opt -passes='gpu-interlock,verify<gpu-interlock>' -S %s | FileCheck %s --implicit-check-not='call void @gpu.'
; RUN: not %opt -passes='verify<gpu-interlock>' -disable-output %s
target triple = "dxil-pc-shadermodel6.6-library"
%Ordered = type target("dx.TypedBuffer", i32, 1, 1, 1)

declare void @unknown(ptr)
declare %Ordered @llvm.dx.resource.handlefrombinding(i32, i32, i32, i32, ptr)

define internal void @helper(ptr %slot) {
  %spilled = alloca ptr
  store ptr %slot, ptr %spilled
  %again = load ptr, ptr %spilled
  call void @unknown(ptr %again)
  ret void
}

define internal ptr @same(ptr %slot) {
  ret ptr %slot
}

; CHECK-LABEL: @through_helper(
; CHECK:      call void @gpu.interlock.begin
; CHECK-NEXT: call void @helper
; CHECK-NEXT: call void @gpu.interlock.end
define void @through_helper() #0 {
  %slot = alloca %Ordered
  %view = call %Ordered @llvm.dx.resource.handlefrombinding(i32 0, i32 0, i32 1, i32 0, ptr null)
  store %Ordered %view, ptr %slot
  call void @helper(ptr %slot)
  ret void
}

; CHECK-LABEL: @behind_a_pointer(
; CHECK:      call void @gpu.interlock.begin
; CHECK-NEXT: call void @unknown(ptr %outer)
; CHECK-NEXT: call void @gpu.interlock.end
define void @behind_a_pointer() #0 {
  %bytes = alloca [8 x i8]
  %outer = alloca ptr
  %number = alloca i32
  %view = call %Ordered @llvm.dx.resource.handlefrombinding(i32 0, i32 0, i32 1, i32 0, ptr null)
  store %Ordered %view, ptr %bytes
  %returned = call ptr @same(ptr %bytes)
  store ptr %returned, ptr %outer
  call void @unknown(ptr %number)
  call void @unknown(ptr %outer)
  ret void
}

attributes #0 = { "hlsl.shader"="pixel" }
