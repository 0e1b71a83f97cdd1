package dev.freshet.internal.input.extract.files;

import dev.freshet.internal.duck.Field;
import dev.freshet.internal.input.extract.convert.TypedRows;
import dev.freshet.internal.input.extract.spec.ExtractErrors;
import dev.freshet.internal.input.extract.spec.ExtractSpec.Setting;
import dev.freshet.internal.input.extract.spec.FetchRequest;
import dev.freshet.internal.input.extract.spec.Fields;
import dev.freshet.internal.input.extract.spec.Origin;
import dev.freshet.internal.storage.Locations;
import dev.freshet.spi.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.LongPredicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The columns that rows get from the paths of their files. Their values are typed as a text extract
 * with one row for each file, which is joined to the rows by {@link #FILE}.
 */
final class PathColumns {
  /** Which file a row is from: its local path for Parquet, and else {@link #tag}. */
  static final String FILE = "_fr_file";

  private static final Pattern FOLDER = Pattern.compile("(?<=/)([^/=]+)=([^/]*)(?=/)");
  private static final String HIVE_NULL = "__HIVE_DEFAULT_PARTITION__";

  private final FetchRequest request;
  private final List<ExtractFile> files;
  private final List<Field> columns = new ArrayList<>();
  private final List<Map<String, String>> values = new ArrayList<>();

  PathColumns(FetchRequest request, Origin.Glob glob, List<ExtractFile> files) {
    this.request = request;
    this.files = files;
    boolean hasFolders = request.spec().get(Setting.FOLDER_COLUMNS).isPresent();
    for (ExtractFile file : files) {
      Map<String, String> ofFile = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
      // Folders above the pipeline's own are no part of the pattern that the user wrote.
      Matcher folder = FOLDER.matcher(file.name().substring(Math.max(0, glob.literalLength() - 1)));
      while (hasFolders && folder.find()) {
        put(ofFile, Locations.decode(folder.group(1)), Locations.decode(folder.group(2)));
      }
      request.spec().get(Setting.FILE_COLUMN).ifPresent(name -> put(ofFile, name, file.name()));
      values.add(ofFile);
    }
  }

  static String tag(int file) {
    return "file" + file;
  }

  /** Has the files read without these columns, and adds them. */
  TypedRows addTo(Function<FetchRequest, TypedRows> reader) {
    TypedRows rows = reader.apply(request.only(name -> !has(name)));
    List<Field> own = new ArrayList<>(rows.fields());
    if (!own.removeIf(field -> field.name().equals(FILE))) {
      return TypedRows.none(request);
    }
    request
        .spec()
        .get(Setting.FILE_COLUMN)
        .flatMap(name -> Fields.find(own, name))
        .ifPresent(
            field -> {
              throw ExtractErrors.misuse(
                  "'file_column' is '%s', and %s have such a column already."
                      .formatted(field.name(), request.spec()),
                  "Choose another name.");
            });
    own.removeIf(field -> has(field.name()));
    TypedRows paths = typed(rows.isText());
    List<Field> all = new ArrayList<>(own);
    all.addAll(paths.fields().stream().filter(field -> has(field.name())).toList());
    String joined =
        Sql.of("(select {columns} from {rows} _fr_rows join {paths} _fr_paths using (_fr_file))")
            .with(
                "columns",
                Sql.each(
                    all,
                    field -> (has(field.name()) ? "_fr_paths." : "_fr_rows.") + field.quoted()))
            .with("rows", rows.relation())
            .with("paths", paths.relation())
            .build();
    return new TypedRows(joined, all, rows.isText(), rows.blame());
  }

  private TypedRows typed(boolean isText) {
    FetchRequest own = request.only(this::has);
    List<TextColumn> cells = new ArrayList<>();
    columns.forEach(column -> cells.add(TextColumn.of(own, column.name(), cells.size())));
    TextCopy.Parser paths =
        new TextCopy.Parser() {
          @Override
          public List<TextColumn> columns() {
            return cells;
          }

          @Override
          public void read(
              int file, ExtractFile piece, Spool.@Nullable Slot row, LongPredicate ended) {
            for (TextColumn cell : cells) {
              String value = values.get(file).get(cell.name());
              Spool.Slot slot = row == null ? null : row.part(cell.index());
              if (value != null) {
                cell.take(value.toCharArray(), 0, value.length(), slot, 0);
              } else if (slot != null) {
                slot.putNull(0);
              }
            }
            boolean unused = ended.test(1);
          }

          @Override
          public boolean mayCut() {
            return false;
          }

          @Override
          public String tag(int file) {
            return isText ? PathColumns.tag(file) : files.get(file).path();
          }
        };
    return TextTable.of(own, TextCopy.of(own, files, paths), cells, false);
  }

  private void put(Map<String, String> ofFile, String name, String value) {
    if (!has(name)) {
      columns.add(new Field(name, "VARCHAR"));
    }
    if (!value.isEmpty() && !value.equals(HIVE_NULL)) {
      ofFile.put(name, value);
    }
  }

  private boolean has(String name) {
    return Fields.find(columns, name).isPresent();
  }
}
