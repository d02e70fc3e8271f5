// What every device is asked, and what it answers. Read as C++ and as OpenCL C.

enum { ask_philox, ask_threefry, ask_mrg32k3a, ask_tinymt32, ask_randu };

typedef struct Question {
    wr_u32 generator;
    /// With Philox or Threefry, `words` are then a counter and a key, of which one block is wanted. With
    /// MRG32k3a they are a state, and with TinyMT its parameters.
    wr_u32 has_words;
    wr_u32 words[8];
    wr_u64 seed;
    wr_u64 stream;
    wr_u64 substream;
    wr_u64 offset;
} Question;

typedef struct ExactAnswer {
    wr_u32 outputs[16];
    double doubles[16]; ///< from the same place as `outputs`
    wr_u32 state[6];    ///< MRG32k3a's, at that place
    float floats[4];
    wr_u32 bounded[4];
    wr_u32 counts[4];
} ExactAnswer;

typedef struct Answer {
    ExactAnswer exact;
    float floats[8]; ///< normals and exponentials
    double doubles[8];
} Answer;
