; IGC needs a media block's width and height as constants.
; RUN: %opt -passes='gpu-resolve-resources<strict>' -S %s | FileCheck %s
; CHECK: call spir_func i32 @__builtin_IB_media_block_read_uint({{.*}}, i32 4, i32 2)
target triple = "spir64"

declare spir_func i32 @__builtin_IB_media_block_read_uint(i64, <2 x i32>, i32, i32)

define spir_kernel void @tile(ptr addrspace(1) %image, ptr addrspace(1) %out) {
  %width.slot = alloca i32
  %height.slot = alloca i32
  store i32 4, ptr %width.slot
  store i32 2, ptr %height.slot
  %id = ptrtoint ptr addrspace(1) %image to i64
  %at = load <2 x i32>, ptr addrspace(1) %out
  %width = load i32, ptr %width.slot
  %height = load i32, ptr %height.slot
  %block = call spir_func i32 @__builtin_IB_media_block_read_uint(i64 %id, <2 x i32> %at, i32 %width, i32 %height)
  store i32 %block, ptr addrspace(1) %out
  ret void
}
