; One check with two releases is right only where lanes may part.
; RUN: %opt -passes='verify<gpu-ray-regions>' -disable-output %s
; RUN: not %opt -passes='verify<gpu-ray-regions><no-divergent>' -disable-output %s 2>&1 | grep 'may not release together'
; RUN: %opt -passes='gpu-ray-regions<no-divergent>,verify<gpu-ray-regions><no-divergent>' -S %s | FileCheck %s --implicit-check-not='call void'
; CHECK: call void @llvm.genx.GenISA.RayQueryCheck
; CHECK: done:
; CHECK-NEXT: call void @llvm.genx.GenISA.RayQueryRelease
target triple = "spir64-unknown-unknown"

declare i32 @llvm.genx.GenISA.AllocateRayQuery(i32, i16)
declare i1 @llvm.genx.GenISA.TraceRaySyncProceedHL(i32)
declare void @llvm.genx.GenISA.RayQueryCheck(i1) convergent
declare void @llvm.genx.GenISA.RayQueryRelease(i1) convergent

define spir_kernel void @k(i1 %c) {
entry:
  %q = call i32 @llvm.genx.GenISA.AllocateRayQuery(i32 0, i16 0)
  call void @llvm.genx.GenISA.RayQueryCheck(i1 true) nomerge
  %first = call i1 @llvm.genx.GenISA.TraceRaySyncProceedHL(i32 %q)
  br i1 %c, label %again, label %skip
again:
  %second = call i1 @llvm.genx.GenISA.TraceRaySyncProceedHL(i32 %q)
  call void @llvm.genx.GenISA.RayQueryRelease(i1 true) nomerge
  br label %done
skip:
  call void @llvm.genx.GenISA.RayQueryRelease(i1 true) nomerge
  br label %done
done:
  ret void
}
