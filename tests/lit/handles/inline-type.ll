; A `vk::SpirvType` of a plain type is no resource.
; REQUIRES: llvm22
; RUN: %opt -passes='gpu-normalize-handles<strict>,verify<gpu-handles>' -S %s | grep -E '(phi|select) .*spirv.Type'
target triple = "spirv1.6-unknown-vulkan1.3-compute"

define target("spirv.Type", 22, 4, 4) @pick(i1 %c, target("spirv.Type", 22, 4, 4) %a, target("spirv.Type", 22, 4, 4) %b) {
  %r = select i1 %c, target("spirv.Type", 22, 4, 4) %a, target("spirv.Type", 22, 4, 4) %b
  ret target("spirv.Type", 22, 4, 4) %r
}
