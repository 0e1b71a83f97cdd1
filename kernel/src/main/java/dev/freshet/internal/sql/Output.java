package dev.freshet.internal.sql;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A column of a step.
 *
 * @param name null if DuckDB makes it up
 * @param isMany whether this may stand for several columns, so that later positions are unknown
 */
record Output(@Nullable String name, Term term, boolean isMany) {
  /** Columns of unknown number and names. */
  static Output unknown(List<Term> inputs) {
    return new Output(null, Term.Opaque.of(inputs), true);
  }

  static List<Term> terms(List<Output> outputs) {
    return outputs.stream().map(Output::term).toList();
  }

  static Optional<Output> named(List<Output> outputs, @Nullable String name) {
    return outputs.stream().filter(output -> Names.same(output.name(), name)).findFirst();
  }

  /** The value at a position. */
  static Term at(List<Output> outputs, int position) {
    for (int i = 0; i < outputs.size() && i <= position; i++) {
      if (outputs.get(i).isMany()) {
        return Term.Opaque.of(terms(outputs.subList(i, outputs.size())));
      }
    }
    return position >= 0 && position < outputs.size()
        ? outputs.get(position).term()
        : Term.Opaque.of(terms(outputs));
  }

  /** The columns of a table that has a list of column aliases. */
  static List<Output> aliased(List<Output> outputs, List<String> aliases) {
    List<Output> columns = new ArrayList<>();
    for (int i = 0; i < aliases.size(); i++) {
      columns.add(new Output(aliases.get(i), at(outputs, i), false));
    }
    if (outputs.stream().limit(aliases.size()).anyMatch(Output::isMany)) {
      columns.add(unknown(terms(outputs)));
    } else {
      outputs.stream().skip(aliases.size()).forEach(columns::add);
    }
    // DuckDB gives a repeated name a suffix.
    for (int i = 0; i < columns.size(); i++) {
      Output column = columns.get(i);
      if (named(columns.subList(0, i), column.name()).isPresent()) {
        columns.set(i, new Output(null, column.term(), column.isMany()));
      } else if (i >= aliases.size() && column.name() != null) {
        List<Term> rivals =
            new ArrayList<>(terms(columns.subList(0, i).stream().filter(Output::isMany).toList()));
        if (!rivals.isEmpty()) {
          // A column that hides before this one may have its name.
          rivals.add(column.term());
          columns.set(i, column.with(Term.Opaque.of(rivals)));
        }
      }
    }
    return columns;
  }

  /** Whether columns with names that we do not know may be among these. */
  boolean hidesNames() {
    return name == null || isMany;
  }

  Output with(Term value) {
    return new Output(name, value, isMany);
  }
}
