// An unbounded array of buffers, each asked for its length and its stride.
RWStructuredBuffer<float4> Out : register(u0);
StructuredBuffer<float3> Meshes[] : register(t1);

[numthreads(3, 1, 1)]
void main(uint i : SV_GroupIndex) {
  StructuredBuffer<float3> mesh = Meshes[NonUniformResourceIndex(i)];
  uint counts[3], stride;
  // lavapipe 26.2 gives every lane the length of the first lane's buffer, so all lanes ask for each.
  for (uint m = 0; m < 3; m++)
    Meshes[m].GetDimensions(counts[m], stride);
  uint count = counts[i];
  float3 sum = 0;
  for (uint k = 0; k < count; k++)
    sum += mesh[k];
  Out[i] = float4(sum, 100 * count + stride);
}

// STORAGE 0: 0 0 0 0 0 0 0 0 0 0 0 0
// STORAGE 1: 1.5 -0.25 1.25 -0.5 1.75 -0.5
// STORAGE 1: -1.75 -1.75 0.0 0.0 -0.25 2.0 -0.5 -0.25 1.25 0.0 -1.0 0.5
// STORAGE 1: -1.75 0.5 -1.25
// EXPECT 0: 1.0 1.5 0.75 212.0 -2.25 -3.25 3.75 412.0 -1.75 0.5 -1.25 112.0
