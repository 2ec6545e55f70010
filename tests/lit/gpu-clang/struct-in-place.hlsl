// A struct of a read-only buffer is read where it lies, in each layout, unless its copy is changed.
// RUN: gives() { %gpu-clang -T cs_6_0 "${@:3}" %s -Fo %t.spv -Fc %t.txt && \
// RUN:   test "$(%run-shader %t.spv --storage 0 2 --storage 1 $1 | head -n 1)" = $2; }
// RUN: gives "$(seq 0 99)" 147 && not grep 'OpVariable.*Function' %t.txt
// RUN: gives "$(seq 0 99)" 105 -fvk-use-dx-layout && not grep 'OpVariable.*Function' %t.txt
// RUN: gives "$(seq 0 99)" 100 -D CHANGED
struct Hull {
  uint first;
  uint3 planes[8];
};
RWStructuredBuffer<uint> Data : register(u0);
StructuredBuffer<Hull> Hulls : register(t1);

uint sum(Hull hull, uint last) {
#ifdef CHANGED
  hull.planes[last].z = 3;
#endif
  uint total = 0;
  [loop] for (uint i = 1; i <= last; i++) {
    total += hull.planes[i].z;
    // For all that LLVM knows, this changes the other buffer.
    Data[0] = total;
  }
  return total + hull.first + 15;
}

[numthreads(1, 1, 1)]
void main() { Data[0] = sum(Hulls[1], Data[0]); }
