// A register machine: a switch in a loop, with continue, return and a fallthrough. Its program counts Collatz
// steps.
StructuredBuffer<uint> Code : register(t0);
RWStructuredBuffer<uint> Data : register(u1);
enum Op { SET, ADD, SUB, MUL, SHR, AND, MOV, JZ, JMP, INC, HALT };

uint execute(uint input) {
  uint r[4] = {input, 0, 0, 0};
  uint pc = 0;
  for (uint fuel = 0; fuel < 1000; fuel++) {
    uint word = Code[pc++], a = (word >> 8) & 3, b = word >> 16;
    switch (word & 255) {
    case SET: r[a] = b; break;
    case ADD: r[a] += r[b]; break;
    case SUB: r[a] -= r[b]; break;
    case MUL: r[a] *= r[b]; break;
    case SHR: r[a] >>= r[b]; break;
    case AND: r[a] &= r[b]; break;
    case MOV: r[a] = r[b]; break;
    case JZ:
      if (r[a] != 0)
        continue;
    case JMP: pc = b; break;
    case INC: r[a]++; break;
    case HALT: return r[a];
    default: return 0xbad;
    }
  }
  return 0xdead;
}

[numthreads(8, 1, 1)]
void main(uint i : SV_GroupIndex) { Data[i] = execute(Data[i]); }

// STORAGE 0: 66048 774 131842 983815 265 774 131845 787207 197376 196611 9 65544 131076 65544 99 266
// STORAGE 1: 1 2 3 6 7 9 12 19
// EXPECT 1: 0 1 7 8 16 19 9 20
