; RUN: %opt -passes='print<gpu-resources>' -disable-output %s 2>&1 | FileCheck --match-full-lines %s
; RUN: %opt -passes='gpu-resolve-resources,verify<gpu-resources><strict>' -S %s | FileCheck %s --check-prefix=IR
; RUN: not %opt -passes='verify<gpu-resources>' -disable-output %s 2>&1 | FileCheck %s --check-prefix=HIDDEN

declare ptr addrspace(2) @__translate_sampler_initializer(i32)
declare void @_Z11read_imagef14ocl_image2d_ro11ocl_samplerDv2_f(ptr addrspace(1), ptr addrspace(2), <2 x float>)
declare void @_Z17__spirv_ImageReadIDv4_f14ocl_image2d_roDv2_iET_T0_T1_(ptr addrspace(1), <2 x i32>)
declare void @__builtin_IB_OCL_2d_sample_l(i64, i64, <2 x float>, float)
declare i32 @__builtin_IB_get_image_width(i32)
declare ptr addrspace(196608) @llvm.genx.GenISA.GetBufferPtr.p196608(i32, i32)
declare ptr addrspace(131072) @llvm.genx.GenISA.GetBufferPtr.p131072(i32, i32)
declare void @llvm.genx.GenISA.typedwrite.p131072(ptr addrspace(131072), i32)

; CHECK:      @opencl: @_Z11read_imagef14ocl_image2d_ro11ocl_samplerDv2_f operand 0 = %image
; CHECK-NEXT: @opencl: @_Z11read_imagef14ocl_image2d_ro11ocl_samplerDv2_f operand 1 = i32 18
; CHECK-NEXT: @opencl: @_Z17__spirv_ImageReadIDv4_f14ocl_image2d_roDv2_iET_T0_T1_ operand 0 = %image
; CHECK-NEXT: @opencl: @__builtin_IB_get_image_width operand 0 = %image
; IR:      [[SAMPLER:%.*]] = call ptr addrspace(2) @__translate_sampler_initializer(i32 18)
; IR-NEXT: call void @_Z11read_imagef{{.*}}(ptr addrspace(1) %image, ptr addrspace(2) [[SAMPLER]],
; IR:      [[BITS:%[0-9]+]] = ptrtoint ptr addrspace(1) %image to i32
; IR-NEXT: call i32 @__builtin_IB_get_image_width(i32 [[BITS]])
; HIDDEN: in function opencl {{.*}}an operand hides its source: {{.*}} operand 0 = %image
define void @opencl(ptr addrspace(1) %image) {
  %slot = alloca ptr addrspace(1)
  store ptr addrspace(1) %image, ptr %slot
  %loaded = load ptr addrspace(1), ptr %slot
  %bits = or i32 16, 2
  %sampler = call ptr addrspace(2) @__translate_sampler_initializer(i32 %bits)
  call void @_Z11read_imagef14ocl_image2d_ro11ocl_samplerDv2_f(ptr addrspace(1) %loaded, ptr addrspace(2) %sampler, <2 x float> zeroinitializer)
  call void @_Z17__spirv_ImageReadIDv4_f14ocl_image2d_roDv2_iET_T0_T1_(ptr addrspace(1) %loaded, <2 x i32> zeroinitializer)
  %wide = ptrtoint ptr addrspace(1) %loaded to i64
  %narrow = trunc i64 %wide to i32
  %width = call i32 @__builtin_IB_get_image_width(i32 %narrow)
  ret void
}

; CHECK-NEXT: @igc: @__builtin_IB_OCL_2d_sample_l operand 0 = %by_space
; CHECK-NEXT: @igc: @__builtin_IB_OCL_2d_sample_l operand 1 = i32 37
; CHECK-NEXT: @igc: @llvm.genx.GenISA.typedwrite.p131072 operand 0 = %by_metadata
define void @igc(ptr addrspace(196608) %by_space, ptr addrspace(1) %by_metadata) {
  %texture = call ptr addrspace(196608) @llvm.genx.GenISA.GetBufferPtr.p196608(i32 0, i32 2)
  %image = ptrtoint ptr addrspace(196608) %texture to i64
  %sampler = ptrtoint ptr addrspace(2) inttoptr (i32 1 to ptr addrspace(2)) to i64
  call void @__builtin_IB_OCL_2d_sample_l(i64 %image, i64 %sampler, <2 x float> zeroinitializer, float 0.0)
  %uav = call ptr addrspace(131072) @llvm.genx.GenISA.GetBufferPtr.p131072(i32 3, i32 1)
  call void @llvm.genx.GenISA.typedwrite.p131072(ptr addrspace(131072) %uav, i32 0)
  ret void
}

!IGCMetadata = !{!0}
!0 = !{!"ModuleMD", !{!"FuncMD", !{!"FuncMDMap[0]", ptr @igc}, !{!"FuncMDValue[0]", !{!"resAllocMD", !1, !2}}}}
!1 = !{!"argAllocMDList", !{!"argAllocMDListVec[1]", !{!"type", i32 1}, !{!"indexType", i32 3}}}
!2 = !{!"inlineSamplersMD", !{!"inlineSamplersMDVec[0]", !{!"m_Value", i32 37}, !{!"index", i32 1}}}
