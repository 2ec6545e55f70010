; A kernel for NVPTX: its pointers are generic, and its atomics order other accesses. One lane traps.
; RUN: %kernels %s -o %t.spv
; RUN: %run-shader %t.spv --kernel rotate --constant 0 4 0 10 20 30 40 | FileCheck %s
; CHECK: 3 20 30 30 10
target datalayout = "e-i64:64-i128:128-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

@tile = internal addrspace(3) global [4 x i32] undef

define ptx_kernel void @rotate(ptr %data) {
entry:
  %lane = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %size = call i32 @llvm.nvvm.read.ptx.sreg.ntid.x()
  %after = add i32 %lane, 1
  %own = getelementptr i32, ptr %data, i32 %after
  %shared = getelementptr i32, ptr addrspacecast (ptr addrspace(3) @tile to ptr), i32 %lane
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %shared, ptr align 4 %own, i64 4, i1 false)
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  %is_third = icmp eq i32 %lane, 2
  br i1 %is_third, label %fail, label %go
fail:
  call void @llvm.trap()
  unreachable
go:
  %next = urem i32 %after, %size
  %other = getelementptr i32, ptr addrspacecast (ptr addrspace(3) @tile to ptr), i32 %next
  %value = load atomic i32, ptr %other acquire, align 4
  store atomic i32 %value, ptr %own release, align 4
  fence seq_cst
  %count = atomicrmw add ptr %data, i32 1 seq_cst
  ret void
}
