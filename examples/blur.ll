; ModuleID = 'blur.cl'
source_filename = "blur.cl"
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64"

; Function Attrs: convergent noinline norecurse nounwind optnone
define dso_local spir_kernel void @blur(ptr addrspace(1) %near, ptr addrspace(1) %far, ptr addrspace(1) %result) #0 !kernel_arg_addr_space !3 !kernel_arg_access_qual !4 !kernel_arg_type !5 !kernel_arg_base_type !5 !kernel_arg_type_qual !6 {
entry:
  %near.addr = alloca ptr addrspace(1), align 8
  %far.addr = alloca ptr addrspace(1), align 8
  %result.addr = alloca ptr addrspace(1), align 8
  %at = alloca <2 x i32>, align 8
  %.compoundliteral = alloca <2 x i32>, align 8
  store ptr addrspace(1) %near, ptr %near.addr, align 8
  store ptr addrspace(1) %far, ptr %far.addr, align 8
  store ptr addrspace(1) %result, ptr %result.addr, align 8
  %call = call spir_func i64 @_Z13get_global_idj(i32 noundef 0) #5
  %conv = trunc i64 %call to i32
  %vecinit = insertelement <2 x i32> undef, i32 %conv, i32 0
  %call1 = call spir_func i64 @_Z13get_global_idj(i32 noundef 1) #5
  %conv2 = trunc i64 %call1 to i32
  %vecinit3 = insertelement <2 x i32> %vecinit, i32 %conv2, i32 1
  store <2 x i32> %vecinit3, ptr %.compoundliteral, align 8
  %0 = load <2 x i32>, ptr %.compoundliteral, align 8
  store <2 x i32> %0, ptr %at, align 8
  %1 = load ptr addrspace(1), ptr %result.addr, align 8
  %2 = load <2 x i32>, ptr %at, align 8
  %3 = load ptr addrspace(1), ptr %near.addr, align 8
  %4 = call spir_func ptr addrspace(2) @__translate_sampler_initializer(i32 18)
  %5 = load <2 x i32>, ptr %at, align 8
  %call4 = call spir_func <4 x float> @pair(ptr addrspace(1) %3, ptr addrspace(2) %4, <2 x i32> noundef %5) #6
  %6 = load ptr addrspace(1), ptr %far.addr, align 8
  %7 = call spir_func ptr addrspace(2) @__translate_sampler_initializer(i32 18)
  %8 = load <2 x i32>, ptr %at, align 8
  %call5 = call spir_func <4 x float> @pair(ptr addrspace(1) %6, ptr addrspace(2) %7, <2 x i32> noundef %8) #6
  %add = fadd <4 x float> %call4, %call5
  %div = fdiv <4 x float> %add, <float 4.000000e+00, float 4.000000e+00, float 4.000000e+00, float 4.000000e+00>, !fpmath !7
  call spir_func void @_Z12write_imagef14ocl_image2d_woDv2_iDv4_f(ptr addrspace(1) %1, <2 x i32> noundef %2, <4 x float> noundef %div) #6
  ret void
}

; Function Attrs: convergent nounwind willreturn memory(none)
declare dso_local spir_func i64 @_Z13get_global_idj(i32 noundef) #1

; Function Attrs: convergent nounwind
declare dso_local spir_func void @_Z12write_imagef14ocl_image2d_woDv2_iDv4_f(ptr addrspace(1), <2 x i32> noundef, <4 x float> noundef) #2

; Function Attrs: convergent noinline norecurse nounwind optnone
define internal spir_func <4 x float> @pair(ptr addrspace(1) %image, ptr addrspace(2) %sampler, <2 x i32> noundef %at) #3 {
entry:
  %image.addr = alloca ptr addrspace(1), align 8
  %sampler.addr = alloca ptr addrspace(2), align 8
  %at.addr = alloca <2 x i32>, align 8
  %.compoundliteral = alloca <2 x i32>, align 8
  store ptr addrspace(1) %image, ptr %image.addr, align 8
  store ptr addrspace(2) %sampler, ptr %sampler.addr, align 8
  store <2 x i32> %at, ptr %at.addr, align 8
  %0 = load ptr addrspace(1), ptr %image.addr, align 8
  %1 = load ptr addrspace(2), ptr %sampler.addr, align 8
  %2 = load <2 x i32>, ptr %at.addr, align 8
  %call = call spir_func <4 x float> @_Z11read_imagef14ocl_image2d_ro11ocl_samplerDv2_i(ptr addrspace(1) %0, ptr addrspace(2) %1, <2 x i32> noundef %2) #7
  %3 = load ptr addrspace(1), ptr %image.addr, align 8
  %4 = load ptr addrspace(2), ptr %sampler.addr, align 8
  %5 = load <2 x i32>, ptr %at.addr, align 8
  store <2 x i32> <i32 1, i32 0>, ptr %.compoundliteral, align 8
  %6 = load <2 x i32>, ptr %.compoundliteral, align 8
  %add = add <2 x i32> %5, %6
  %call1 = call spir_func <4 x float> @_Z11read_imagef14ocl_image2d_ro11ocl_samplerDv2_i(ptr addrspace(1) %3, ptr addrspace(2) %4, <2 x i32> noundef %add) #7
  %add2 = fadd <4 x float> %call, %call1
  ret <4 x float> %add2
}

declare dso_local spir_func ptr addrspace(2) @__translate_sampler_initializer(i32)

; Function Attrs: convergent nounwind willreturn memory(read)
declare dso_local spir_func <4 x float> @_Z11read_imagef14ocl_image2d_ro11ocl_samplerDv2_i(ptr addrspace(1), ptr addrspace(2), <2 x i32> noundef) #4

attributes #0 = { convergent noinline norecurse nounwind optnone "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "uniform-work-group-size"="true" }
attributes #1 = { convergent nounwind willreturn memory(none) "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #2 = { convergent nounwind "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #3 = { convergent noinline norecurse nounwind optnone "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #4 = { convergent nounwind willreturn memory(read) "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #5 = { convergent nounwind willreturn memory(none) }
attributes #6 = { convergent nounwind }
attributes #7 = { convergent nounwind willreturn memory(read) }

!llvm.module.flags = !{!0, !1}
!opencl.ocl.version = !{!2}
!opencl.spir.version = !{!2}

!0 = !{i32 1, !"wchar_size", i32 4}
!1 = !{i32 7, !"frame-pointer", i32 2}
!2 = !{i32 1, i32 2}
!3 = !{i32 1, i32 1, i32 1}
!4 = !{!"read_only", !"read_only", !"write_only"}
!5 = !{!"image2d_t", !"image2d_t", !"image2d_t"}
!6 = !{!"", !"", !""}
!7 = !{float 2.500000e+00}
