; The optimizer does not copy a barrier, even one that its front end has not declared convergent.
; RUN: %opt -O2 -S %s | FileCheck %s
; CHECK: call {{.*}}barrier
; CHECK-NOT: call {{.*}}barrier
target triple = "spirv64-unknown-unknown"

declare spir_func i64 @_Z12get_local_idj(i32)
declare spir_func void @_Z7barrierj(i32)

define spir_kernel void @collect(ptr addrspace(1) %out, ptr addrspace(3) %tile) {
entry:
  %lane = call spir_func i64 @_Z12get_local_idj(i32 0)
  %leads = icmp eq i64 %lane, 0
  br i1 %leads, label %read, label %meet
read:
  %second = getelementptr i32, ptr addrspace(3) %tile, i64 1
  %v = load i32, ptr addrspace(3) %second
  store i32 %v, ptr addrspace(1) %out
  br label %meet
meet:
  call spir_func void @_Z7barrierj(i32 1)
  br i1 %leads, label %done, label %clear
clear:
  %mine = getelementptr i32, ptr addrspace(3) %tile, i64 %lane
  store i32 0, ptr addrspace(3) %mine
  br label %done
done:
  ret void
}
