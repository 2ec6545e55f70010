; IGC keeps a kernel's required subgroup size in its own metadata.
; RUN: %opt -passes='gpu-ray-regions<no-simd32>' -S %s | not grep RayQueryCheck
; RUN: sed 's/i32 32}/i32 16}/' %s | %opt -passes='gpu-ray-regions<no-simd32>' -S | grep -q RayQueryCheck
declare i1 @llvm.genx.GenISA.TraceRaySyncProceedHL(i32)

define spir_kernel void @k(i32 %query) {
  %more = call i1 @llvm.genx.GenISA.TraceRaySyncProceedHL(i32 %query)
  ret void
}

!IGCMetadata = !{!0}
!0 = !{!"ModuleMD", !1}
!1 = !{!"FuncMD", !2, !3}
!2 = !{!"FuncMDMap[0]", ptr @k}
!3 = !{!"FuncMDValue[0]", !4}
!4 = !{!"requiredSubGroupSize", i32 32}
