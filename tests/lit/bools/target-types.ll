; A struct inside a target type keeps its name there.
; REQUIRES: llvm16
; RUN: %opt -passes=gpu-promote-bools -S %s | FileCheck %s
%S = type { i1, i32 }
; CHECK: declare void @use(target("spirv.VulkanBuffer", [0 x %S], 12, 1), %S.promoted)
declare void @use(target("spirv.VulkanBuffer", [0 x %S], 12, 1), %S)
