; The expansions for floating-point numbers, on values where each step is exact.
; RUN: %opt -passes='gpu-legalize-types,verify<gpu-types>,always-inline,function(instsimplify)' -S %s | FileCheck %s
declare float @llvm.copysign.f32(float, float)
declare float @llvm.round.f32(float)
declare float @llvm.powi.f32.i32(float, i32)
declare void @show(...)

define internal void @all(float %x, i32 %n) alwaysinline {
  %signed = call float @llvm.copysign.f32(float 3.0, float %x)
  %round = call float @llvm.round.f32(float %x)
  %fixed = call float @llvm.powi.f32.i32(float %x, i32 -2)
  %power = call float @llvm.powi.f32.i32(float %x, i32 %n)
  %ordered = fcmp ord float %x, 0.0
  call void (...) @show(float %signed, float %round, float %fixed, float %power, i1 %ordered)
  ret void
}

; CHECK: @show(float -3.{{0*}}e+00, float -1.{{0*}}e+00, float 4.{{0*}}e+00, float -1.250{{0*}}e-01, i1 true)
; CHECK: @show(float 3.{{0*}}e+00, float 0.{{0*}}e+00, float 1.6{{0*}}e+01, float 1.{{0*}}e+00, i1 true)
; CHECK: @show({{.*}}, i1 false)
define void @main() {
  call void @all(float -0.5, i32 3)
  call void @all(float 0.25, i32 0)
  call void @all(float 0x7FF8000000000000, i32 1)
  ret void
}
