// The same access of two buffers in the two arms of a branch, which the optimizer wants to make one, and a
// constant buffer with offsets of its own.
cbuffer Params : register(b0) {
  uint2 Bias : packoffset(c1.z);
  uint Frame : packoffset(c0.y);
};
RWStructuredBuffer<uint> Ping : register(u1);
RWStructuredBuffer<uint> Pong : register(u2);

[numthreads(8, 1, 1)]
void main(uint i : SV_GroupIndex) {
  if ((i + Frame) % 2 == 0)
    Pong[i] = Ping[i] + Bias.y;
  else
    Ping[i] = Pong[i] + Bias.y;
}

// UNIFORM 0: 0 3 0 0 0 0 7 100
// STORAGE 1: 36 25 41 41 45 47 2 31
// STORAGE 2: 24 5 27 13 36 10 21 18
// EXPECT 1: 124 25 127 41 136 47 121 31
// EXPECT 2: 24 125 27 141 36 147 21 131
