// The nearest sphere of a bounding volume hierarchy, with a stack in a local array. The expected values come
// from testing every sphere.
struct Node { float3 low; uint left; float3 high; uint right; };
struct Ray { float3 origin, direction; };
struct Hit { float t; uint sphere; };
StructuredBuffer<Node> Nodes : register(t0);
StructuredBuffer<float4> Spheres : register(t1);
RWStructuredBuffer<uint> Nearest : register(u2);
RWStructuredBuffer<float> Distance : register(u3);
static const uint NONE = 0xffffffff;

bool crosses(Ray ray, Node node, float limit) {
  float3 a = (node.low - ray.origin) / ray.direction, b = (node.high - ray.origin) / ray.direction;
  float3 near = min(a, b), far = max(a, b);
  return max(max(near.x, near.y), max(near.z, 0.0f)) <= min(min(far.x, far.y), min(far.z, limit));
}

void intersect(Ray ray, uint index, inout Hit hit) {
  float4 sphere = Spheres[index];
  float3 to = sphere.xyz - ray.origin;
  float along = dot(to, ray.direction), h = along * along - dot(to, to) + sphere.w * sphere.w;
  if (h < 0)
    return;
  float t = along - sqrt(h);
  if (t < hit.t) {
    hit.t = t;
    hit.sphere = index;
  }
}

[numthreads(16, 1, 1)]
void main(uint i : SV_GroupIndex) {
  Ray ray = {float3(0, 0, 0), normalize(float3((i % 8 - 3.5f) / 8, (i / 8 - 0.5f) / 4, 1))};
  Hit hit = {100, NONE};
  uint stack[16];
  uint top = 0;
  stack[top++] = 0;
  while (top > 0) {
    Node node = Nodes[stack[--top]];
    if (!crosses(ray, node, hit.t))
      continue;
    if (node.left == NONE) {
      intersect(ray, node.right, hit);
    } else {
      stack[top++] = node.right;
      stack[top++] = node.left;
    }
  }
  Nearest[i] = hit.sphere;
  Distance[i] = hit.t;
}

// STORAGE 0: 3231318016 3222536192 1085276160 1 1083441152 1077149696 1094909952 8 3231318016 3217555456
//   1085931520 2 3204448256 1074266112 1093861376 5 3231318016 3212836864 1086586880 3 3222011904 1074266112
//   1093861376 4 3231055872 3212836864 1086586880 4294967295 3225157632 1061158912 1090256896 0 3231318016
//   3204448256 1091108864 4294967295 3222011904 1074266112 1093861376 1 3230531584 3217555456 1085931520 6
//   3204448256 1073741824 1091960832 7 3230531584 1040187392 1085931520 4294967295 3223584768 1073741824
//   1089863680 2 3225419776 3217555456 1088159744 4294967295 3204448256 1064304640 1091960832 3 3220176896
//   3222536192 1085276160 9 1083441152 1077149696 1094909952 12 3220176896 1050673152 1085276160 10
//   1070596096 1077149696 1094909952 11 3220176896 1056964608 1085276160 4294967295 1040187392 1075838976
//   1089470464 4 3210739712 1050673152 1092288512 4294967295 1070596096 1077149696 1094909952 5 1069023232
//   3222536192 1086586880 13 1083441152 1048576000 1092026368 14 1069023232 3221225472 1088815104 4294967295
//   1080819712 1048576000 1092026368 6 1076887552 3222536192 1086586880 4294967295 1083441152 3202351104
//   1090519040 7
// STORAGE 1: -3.8125 -0.125 7.0 0.875 -3.5 0.8125 9.875 1.3125 -3.5 1.0625 6.75 0.9375 -1.75 -0.3125 8.125
//   1.25 -0.875 1.5 6.5 1.0 0.375 1.5625 10.9375 1.25 2.5625 -0.875 8.3125 1.125 3.6875 -1.375 7.0625 0.9375
// STORAGE 2: 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0
// STORAGE 3: 0.0 0.0 0.0 0.0 0.0 0.0 0.0 0.0 0.0 0.0 0.0 0.0 0.0 0.0 0.0 0.0
// EXPECT 2: 4294967295 3 3 4294967295 4294967295 6 6 7 2 1 4 4 5 4294967295 4294967295 4294967295
// EXPECT 3: 100.0 7.516955 7.275115 100.0 100.0 8.176973 7.62803 7.448314 6.889869 9.31788 6.043939 6.111042
//   9.853403 100.0 100.0 100.0
