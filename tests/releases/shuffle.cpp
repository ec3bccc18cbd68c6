// std::shuffle on given words, from an engine of the same type and range as R's xgboost has.
#include <algorithm>
#include <cstdint>

#ifndef _LIBCPP_VERSION
#error "this must be compiled against libc++"
#endif

struct Words {
    using result_type = uint32_t;
    static constexpr result_type min() { return 0; }
    static constexpr result_type max() { return UINT32_MAX; }
    result_type operator()() { return *next++; }
    const uint32_t *next;
};

// Returns how many words it took.
extern "C" int64_t shuffled(int32_t *items, int32_t n, const uint32_t *words) {
    Words engine{words};
    std::shuffle(items, items + n, engine);
    return engine.next - words;
}
