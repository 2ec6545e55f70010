; RUN: %opt -passes='gpu-lower-kernels<kernel=apply>' -S %s -o %t.once
; RUN: FileCheck %s < %t.once
; A second run changes nothing, nor does a run on a module without a kernel.
; RUN: %opt -passes='gpu-lower-kernels<kernel=apply>' -S < %t.once | diff - <(opt -S < %t.once)
; RUN: %opt -passes=gpu-lower-kernels -S %s | diff - <(opt -S %s)
; RUN: llc -load-pass-plugin %plugin -filetype=obj %t.once -o %t.spv
; RUN: %validate %t.spv
; RUN: not %opt -passes='gpu-lower-kernels<kernel=choose>' -disable-output %s 2>&1 | FileCheck %s --check-prefix=POINTER
target triple = "x86_64-unknown-linux-gnu"

; CHECK: target triple = "spirv1.6-unknown-vulkan1.3-compute"
; CHECK: define void @apply()
; CHECK: handlefrombinding{{.*}}(i32 0, i32 0, i32 1, i32 0,
; CHECK: mul i32
; CHECK-NOT: define
; CHECK: "hlsl.shader"="compute"
define void @twice(ptr %data) {
  %old = load i32, ptr %data
  %new = mul i32 %old, 2
  store i32 %new, ptr %data
  ret void
}

define void @with(ptr %function, ptr %data) personality ptr null {
  invoke void %function(ptr %data) to label %done unwind label %failed
failed:
  %exception = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %exception
done:
  ret void
}

define void @apply(ptr %data) {
  call void @with(ptr @twice, ptr %data)
  ret void
}

; POINTER: error: {{.*}}gpu-lower-kernels: Vulkan cannot call through a pointer
define void @choose(ptr %data, i1 %which) {
  %function = select i1 %which, ptr @twice, ptr @apply
  call void %function(ptr %data)
  ret void
}
