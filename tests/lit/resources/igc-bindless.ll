; A bindless texture is a resource like any other.
; RUN: %opt -passes='print<gpu-resources>' -disable-output %s 2>&1 | grep '= %%texture'
target triple = "spir64-unknown-unknown"

declare <4 x i32> @llvm.genx.GenISA.resinfoptr.p524288(ptr addrspace(524288), i32)

define spir_kernel void @k(ptr addrspace(524288) %texture) {
  %slot = alloca ptr addrspace(524288)
  store ptr addrspace(524288) %texture, ptr %slot
  %image = load ptr addrspace(524288), ptr %slot
  %size = call <4 x i32> @llvm.genx.GenISA.resinfoptr.p524288(ptr addrspace(524288) %image, i32 0)
  ret void
}
