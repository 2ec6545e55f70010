; REQUIRES: llvm22
; RUN: sed 's/IMAGE/target("spirv.Image", float, 5, 2, 0, 0, 2, 1)/g; s/WORDS/target("spirv.VulkanBuffer", [0 x i32], 12, 1)/g' %s \
; RUN:   | %opt -passes='gpu-lower-pointers,verify<gpu-pointers>,verify<gpu-handles>' -S | FileCheck %s

; An image is read and written a whole texel at a time.
; CHECK-LABEL: @one_channel(
; CHECK: [[OLD:%.*]] = load <4 x float>, ptr addrspace(11) %texel
; CHECK-NEXT: [[NEW:%.*]] = insertelement <4 x float> [[OLD]], float %value, i32 0
; CHECK-NEXT: store <4 x float> [[NEW]], ptr addrspace(11) %texel
define void @one_channel(IMAGE %image, float %value) {
  %texel = call ptr addrspace(11) @llvm.spv.resource.getpointer(IMAGE %image, i32 3)
  store float %value, ptr addrspace(11) %texel
  ret void
}

; Neither handle reaches the load, so it is made again from its index.
; CHECK-LABEL: @array_of_buffers(
; CHECK: %binding = phi i32 [ %i, %yes ], [ %j, %no ]
; CHECK: [[INDEX:%.*]] = call i32 @llvm.spv.resource.nonuniformindex(i32 %binding)
; CHECK-NEXT: handlefrombinding{{.*}}(i32 0, i32 0, i32 4, i32 [[INDEX]], ptr null)
; CHECK-NEXT: getpointer{{.*}}, i32 %element)
define i32 @array_of_buffers(i1 %c, i32 %i, i32 %j) {
  br i1 %c, label %yes, label %no
yes:
  %first = call WORDS @llvm.spv.resource.handlefrombinding(i32 0, i32 0, i32 4, i32 %i, ptr null)
  %a = call ptr addrspace(11) @llvm.spv.resource.getpointer(WORDS %first, i32 1)
  br label %join
no:
  %second = call WORDS @llvm.spv.resource.handlefrombinding(i32 0, i32 0, i32 4, i32 %j, ptr null)
  %b = call ptr addrspace(11) @llvm.spv.resource.getpointer(WORDS %second, i32 2)
  br label %join
join:
  %chosen = phi ptr addrspace(11) [ %a, %yes ], [ %b, %no ]
  %value = load i32, ptr addrspace(11) %chosen
  ret i32 %value
}
