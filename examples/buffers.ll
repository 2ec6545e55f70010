; `struct { float3 position; float life; }` from clang 22, in which `life` lies at byte 16 and not 12.
target triple = "spirv1.6-unknown-vulkan1.3-compute"

%Particle = type <{ <3 x float>, float }>

@name = private constant [10 x i8] c"Particles\00"

define void @main() "hlsl.numthreads"="1,1,1" "hlsl.shader"="compute" {
  %buffer = call target("spirv.VulkanBuffer", [0 x %Particle], 12, 1) @llvm.spv.resource.handlefrombinding(i32 0, i32 0, i32 1, i32 0, ptr @name)
  %particle = call ptr addrspace(11) @llvm.spv.resource.getpointer(target("spirv.VulkanBuffer", [0 x %Particle], 12, 1) %buffer, i32 0)
  %life = getelementptr i8, ptr addrspace(11) %particle, i64 16
  store float 1.0, ptr addrspace(11) %life
  ret void
}
