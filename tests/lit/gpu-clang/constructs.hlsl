// The SPIR-V has the plugin's own constructs, unless the user asks for the back end's. Both keep a wave operation in its loop.
// RUN: right() { %gpu-clang -T cs_6_0 -fspv-target-env=vulkan1.1 %s -Fo %t.spv -Fc %t.txt "$@" && \
// RUN:   test "$(%run-shader %t.spv 3 1 3 1 7 2 3 6)" = '9 2 9 2 7 2 9 6'; }
// RUN: right && FileCheck %s < %t.txt
// RUN: right -Zi
// RUN: right -Od
// RUN: GPU_LEGALIZE_FORM=strict right && not FileCheck %s < %t.txt

// IR is for a back end that structurizes again.
// RUN: %gpu-clang -T cs_6_0 -fspv-target-env=vulkan1.1 %s -Xclang -emit-llvm -Fc %t.ll && not grep llvm.spv.loop.merge %t.ll

// RUN: GPU_LEGALIZE_FORM=svp not %gpu-clang -T cs_6_0 -fspv-target-env=vulkan1.1 %s -Fo %t.spv 2>&1 | FileCheck %s --check-prefix=WRONG
// WRONG: error: {{.*}}GPU_LEGALIZE_FORM{{.*}}strict{{.*}}spv

// Both ways out go straight to the loop's merge block.
// CHECK: OpLoopMerge [[MERGE:%[0-9]+]]
// CHECK: OpGroupNonUniformIAdd
// CHECK: OpBranch [[MERGE]]
RWStructuredBuffer<uint> Data;

[numthreads(8, 1, 1)]
void main(uint i : SV_GroupIndex) {
  uint own = Data[i], sum = 0;
  [loop] for (uint k = 0; k < 8; k++) {
    if (k == own) {
      sum = WaveActiveSum(own);
      break;
    }
  }
  Data[i] = sum;
}
