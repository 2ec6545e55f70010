// Sphere tracing with a shadow ray: a loop with three ways out, inlined twice.
RWStructuredBuffer<float2> Out : register(u0);

float scene(float3 p) { return min(length(p - float3(0, 0, 5)) - 1.5f, p.y + 1.5f); }

bool march(float3 origin, float3 direction, float start, out float t) {
  t = start;
  for (int i = 0; i < 96; i++) {
    float gap = scene(origin + t * direction);
    if (gap < 0.001f)
      return true;
    t += gap;
    if (t > 20)
      break;
  }
  return false;
}

[numthreads(4, 4, 1)]
void main(uint3 id : SV_DispatchThreadID) {
  float3 direction = normalize(float3((id.x - 1.5f) / 3, (id.y - 2.0f) / 4 + 0.0625f, 1));
  float depth, unused;
  if (!march(float3(0, 0, 0), direction, 0, depth)) {
    Out[id.y * 4 + id.x] = float2(-1, 0);
    return;
  }
  float light = march(direction * depth, float3(0, 0.8f, 0.6f), 0.05f, unused) ? 0.25f : 1.0f;
  Out[id.y * 4 + id.x] = float2(depth, light);
}

// STORAGE 0: 0.0 0.0 0.0 0.0 0.0 0.0 0.0 0.0 0.0 0.0 0.0 0.0 0.0 0.0 0.0 0.0 0.0 0.0 0.0 0.0 0.0 0.0 0.0 0.0
//   0.0 0.0 0.0 0.0 0.0 0.0 0.0 0.0
// EXPECT 0: 4.114438 1.0 3.783759 0.25 3.783759 0.25 4.114438 1.0 9.063705 1.0 3.97114 0.25 3.97114 0.25
//   9.063705 1.0 -1.0 0.0 3.704631 0.25 3.704631 0.25 -1.0 0.0 -1.0 0.0 -1.0 0.0 -1.0 0.0 -1.0 0.0
