package dev.freshet.internal.input.extract.files;

import dev.freshet.internal.duck.Field;
import dev.freshet.internal.input.extract.convert.Converter;
import dev.freshet.internal.input.extract.convert.Converter.Finding;
import dev.freshet.internal.input.extract.convert.ExactCast;
import dev.freshet.internal.input.extract.convert.TypedRows;
import dev.freshet.internal.input.extract.spec.FetchRequest;
import dev.freshet.internal.input.extract.spec.Fields;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Gives the cells of text files their types. */
final class TextTable {
  static final String RETYPE =
      "Correct the value, or give the column another type in 'columns' and rebuild; a history takes a wider one with 'target.on_schema_change: evolve'. A text extract keeps the types of its first load.";

  private TextTable() {}

  /**
   * The rows in the declared types, else the first load's, else those that all values fit.
   *
   * @param semicolons whether they separate the fields, as where the decimal separator is a comma
   */
  static TypedRows of(
      FetchRequest request, TextCopy text, List<TextColumn> columns, boolean semicolons) {
    request.retype(columns.stream().map(column -> new Field(column.name(), "VARCHAR")).toList());
    List<Field> known = request.known();
    List<TextColumn> kept = new ArrayList<>(columns);
    kept.removeIf(
        column ->
            column.json().isEmpty()
                && column.name().startsWith(CsvLayout.INDEX)
                && column.example().isEmpty()
                && Fields.find(known, column.name()).isEmpty());
    boolean tags = request.spec().hasPathColumns();
    if ((kept.isEmpty() && !(tags && text.hasRows()))
        || (!text.hasRows()
            && kept.stream().anyMatch(column -> Fields.find(known, column.name()).isEmpty()))) {
      return TypedRows.none(request);
    }
    List<Field> order = request.firstLoad();
    kept.sort(
        Comparator.comparing(
            column -> Fields.find(order, column.name()).map(order::indexOf).orElse(order.size())));
    Converter converter = new Converter(request, text.relation(), "pos", text::place);
    TextTypes types = new TextTypes(converter, known);
    List<ExactCast> casts = new ArrayList<>(kept.stream().map(types::expected).toList());
    if (tags) {
      casts.add(ExactCast.keep(new Field(PathColumns.FILE, "VARCHAR"), PathColumns.FILE));
    }
    Converter.Staged staged = converter.stage(casts);
    List<ExactCast> expected = List.copyOf(casts);
    // Only a value that is not spelled as expected calls for a closer look.
    for (Finding finding : staged.findings()) {
      if (finding.isMisfit()) {
        casts.set(
            finding.column(),
            types.respelled(kept.get(finding.column()), casts.get(finding.column())));
      }
    }
    types.settleNumbers(kept, casts, semicolons);
    if (!casts.stream()
        .map(ExactCast::value)
        .toList()
        .equals(expected.stream().map(ExactCast::value).toList())) {
      request.session().drop(staged.rows().relation());
      staged = converter.stage(casts);
    }
    converter.report(
        casts,
        staged.findings(),
        RETYPE + " 'date_format', 'decimal_separator' and 'null_text' describe other spellings.");
    if (request.session().isMaterialized(staged.rows().relation())) {
      text.delete();
    }
    return new TypedRows(
        staged.rows().relation(), casts.stream().map(ExactCast::field).toList(), true);
  }
}
