// The components of a jet beyond its slopes and its Laplacian, by a table of Faa di Bruno's terms.
// A few vectors are treated at a time, which pays for reading the table.
#pragma once

#include "kernel/simd/jet.h"

enum { OTHERS_GROUP = LANES == 8 ? 4 : 2 };

typedef struct {
  vec of[RZ_NET_MAX_ORDER + 2][OTHERS_GROUP]; // each order
} derivatives;

#define EACH_OF_GROUP UNROLL for (size_t v = 0; v < vectors; v++)
#define AT(row, component) ((row) + (component) * rows.stride + j + v * LANES)

// Runs a statement with `order` as a constant.
#define WITH_TERM_ORDER(term, statement)                                                           \
  if ((term)->order == 2) {                                                                        \
    const int order = 2;                                                                           \
    statement;                                                                                     \
  } else if ((term)->order == 3) {                                                                 \
    const int order = 3;                                                                           \
    statement;                                                                                     \
  } else {                                                                                         \
    const int order = 4;                                                                           \
    statement;                                                                                     \
  }

INLINE void tabulate(rz_activation activation, size_t vectors, int highest, jet_rows rows, size_t j,
                     derivatives *s) {
  EACH_OF_GROUP {
    const activated a = recall(activation, rows, j + v * LANES);
    UNROLL for (int order = 1; order <= RZ_NET_MAX_ORDER + 1; order++) {
      s->of[order][v] = order <= highest ? derivative(activation, a, order) : splat(0);
    }
  }
}

INLINE void push_term(int order, size_t vectors, const rz_jet_term *term, const derivatives *s,
                      jet_rows rows, size_t j, vec *sum) {
  EACH_OF_GROUP {
    vec product = term->coefficient * s->of[order][v];
    UNROLL for (int i = 0; i < order; i++) {
      product *= load(AT(rows.in, term->factors[i]));
    }
    sum[v] += product;
  }
}

INLINE void push_group(rz_activation activation, size_t vectors, const rz_jet *jet, jet_rows rows,
                       size_t j) {
  derivatives s;
  tabulate(activation, vectors, jet->meanings[jet->components - 1].order, rows, j, &s);
  const rz_jet_term *term = jet->terms;
  for (size_t c = jet->first_other; c < jet->components; c++) {
    vec sum[OTHERS_GROUP];
    EACH_OF_GROUP {
      sum[v] = s.of[1][v] * load(AT(rows.in, c));
    }
    for (; term < jet->terms + jet->term_ends[c - jet->first_other]; term++)
      WITH_TERM_ORDER(term, push_term(order, vectors, term, &s, rows, j, sum))
    EACH_OF_GROUP {
      store(AT(rows.out, c), sum[v]);
    }
  }
}

// Factors are sorted, so equal ones are neighbours, and share one update.
INLINE void pull_term(int order, size_t vectors, const rz_jet_term *term, const derivatives *s,
                      jet_rows rows, size_t j, const vec *seeds, double *adjoints, vec *by_value) {
  EACH_OF_GROUP {
    vec factors[RZ_NET_MAX_ORDER], before[RZ_NET_MAX_ORDER], product = term->coefficient * seeds[v];
    UNROLL for (int i = 0; i < order; i++) {
      before[i] = product;
      product *= factors[i] = load(AT(rows.in, term->factors[i]));
    }
    by_value[v] += product * s->of[order + 1][v];
    vec after = s->of[order][v];
    UNROLL for (int i = order - 1; i >= 0; i--) {
      if (term->repeats[i] > 0)
        accumulate(AT(adjoints, term->factors[i]), term->repeats[i] * before[i] * after);
      after *= factors[i];
    }
  }
}

// Components come by rising order, so each adds only to ones that are already converted.
INLINE void pull_group(rz_activation activation, size_t vectors, const rz_jet *jet, jet_rows rows,
                       size_t j, double *adjoints) {
  derivatives s;
  vec by_value[OTHERS_GROUP] = {}, seeds[OTHERS_GROUP];
  tabulate(activation, vectors, jet->meanings[jet->components - 1].order + 1, rows, j, &s);
  const rz_jet_term *term = jet->terms;
  for (size_t c = jet->first_other; c < jet->components; c++) {
    EACH_OF_GROUP {
      seeds[v] = load(AT(adjoints, c));
      store(AT(adjoints, c), seeds[v] * s.of[1][v]);
      by_value[v] += seeds[v] * s.of[2][v] * load(AT(rows.in, c));
    }
    for (; term < jet->terms + jet->term_ends[c - jet->first_other]; term++)
      WITH_TERM_ORDER(term, pull_term(order, vectors, term, &s, rows, j, seeds, adjoints, by_value))
  }
  EACH_OF_GROUP {
    accumulate(AT(adjoints, 0), by_value[v]);
  }
}

// After push_jet or, with `adjoints`, after pull_jet.
INLINE void treat_others(rz_activation activation, const rz_jet *jet, jet_rows rows,
                         double *adjoints) {
  size_t j = 0;
  UNROLL for (size_t vectors = OTHERS_GROUP; vectors > 0; vectors--) {
    for (; j + vectors * LANES <= rows.stride; j += vectors * LANES)
      if (adjoints)
        pull_group(activation, vectors, jet, rows, j, adjoints);
      else
        push_group(activation, vectors, jet, rows, j);
  }
}

#undef AT
