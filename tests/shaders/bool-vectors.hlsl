// Clip codes from vectors of bools: any, all, select, swizzles and an index known only at run time.
StructuredBuffer<float4> Points : register(t0);
RWStructuredBuffer<uint4> Out : register(u1);

bool4 outside(float4 p, out bool4 below) {
  below = p < -1.5f;
  return or(below, p > 1.5f);
}

[numthreads(8, 1, 1)]
void main(uint i : SV_GroupIndex) {
  bool4 below;
  bool4 clipped = outside(Points[i], below);
  uint code = dot(uint4(clipped), uint4(1, 2, 4, 8));
  bool2 summary = bool2(any(below), all(clipped.wzyx));
  int4 side = select(below, int4(-1, -1, -1, -1), int4(clipped));
  Out[i] = uint4(code, summary.x + 2 * summary.y, clipped[i % 4], side.x + side.y + side.z + side.w + 4);
}

// STORAGE 0: -1.0 -0.25 1.25 -0.6875 0.125 -1.25 2.75 -2.3125 2.5 -1.625 2.25 -2.5 -1.375 2.4375 -1.9375
//   1.5625 1.9375 2.125 1.0625 2.6875 -0.5625 0.25 0.0625 -0.0625 -1.0625 -1.3125 1.8125 -1.875 2.375 -1.375
//   -2.875 -2.4375
// STORAGE 1: 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0
// EXPECT 1: 0 0 0 4 12 1 0 4 15 3 1 4 14 1 1 5 11 0 1 7 0 0 0 4 12 1 1 4 13 1 1 3
