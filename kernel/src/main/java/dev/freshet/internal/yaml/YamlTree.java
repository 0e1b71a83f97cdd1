package dev.freshet.internal.yaml;

import dev.freshet.spi.ErrorCode;
import dev.freshet.spi.FreshetException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.lowlevel.Parse;
import org.snakeyaml.engine.v2.events.AliasEvent;
import org.snakeyaml.engine.v2.events.CollectionStartEvent;
import org.snakeyaml.engine.v2.events.Event;
import org.snakeyaml.engine.v2.events.NodeEvent;
import org.snakeyaml.engine.v2.events.ScalarEvent;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.ReaderException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;

/**
 * Builds nodes from the parser's events, which lets a limit stop it early. No error quotes the
 * file, since any line may hold a password.
 */
final class YamlTree {
  private static final int MOST_DEPTH = 32;
  private static final long MOST_EXPANDED = 4L * FileText.MOST_BYTES;
  private static final String STRING_TAG = "tag:yaml.org,2002:str";

  private record Anchored(Node node, long size) {}

  private final String label;
  private final Iterator<Event> events;
  private final Map<String, Anchored> anchors = new HashMap<>();

  /** Characters so far, with each alias counted as what it stands for. */
  private long size;

  private YamlTree(String label, Iterator<Event> events) {
    this.label = label;
    this.events = events;
  }

  static Node parse(String text, String label) {
    // One buffer for the whole text: a long scalar is otherwise copied at every refill.
    LoadSettings settings = LoadSettings.builder().setBufferSize(text.length() + 2).build();
    try {
      return new YamlTree(label, new Parse(settings).parseString(text).iterator()).onlyDocument();
    } catch (MarkedYamlEngineException e) {
      throw syntaxError(e, text, label);
    } catch (ReaderException e) {
      int line = FileText.lineAt(text, Math.max(0, text.indexOf(e.getCodePoint())));
      throw invalid(
          label,
          line,
          "has the control character U+%04X".formatted(e.getCodePoint()),
          "Remove it, and check that this is a YAML file.");
    } catch (YamlEngineException e) {
      throw invalid(label, 1, "is not valid YAML: " + e.getMessage(), "Correct the file.");
    }
  }

  private Node onlyDocument() {
    Node found = null;
    while (events.hasNext()) {
      if (events.next() instanceof NodeEvent start) {
        Node node = node(start, 1);
        if (node instanceof Node.Scalar scalar && scalar.isNull()) {
          continue;
        }
        if (found != null) {
          throw invalid(
              label,
              node.line(),
              "starts a second YAML document",
              "Give each pipeline its own file, and run their folder.");
        }
        found = node;
      }
    }
    if (found == null) {
      throw new FreshetException(
          ErrorCode.INVALID_PIPELINE,
          label + " is empty.",
          "A pipeline needs at least 'name', 'source' and 'target'.");
    }
    return found;
  }

  private Node node(NodeEvent event, int depth) {
    int line = lineOf(event.getStartMark());
    if (depth > MOST_DEPTH) {
      throw new FreshetException(
          ErrorCode.LIMIT_EXCEEDED,
          label + " line " + line + " is nested more than " + MOST_DEPTH + " levels deep.",
          "No pipeline needs that. Check the brackets and the indentation.");
    }
    if (event instanceof AliasEvent alias) {
      Anchored anchored = anchors.get(alias.getAlias().getValue());
      if (anchored == null) {
        throw invalid(
            label,
            line,
            "has a value that starts with '*' and names no earlier anchor",
            "Put the value in quotes.");
      }
      grow(anchored.size(), line);
      return anchored.node();
    }
    long before = size;
    grow(1, line);
    Node node =
        event instanceof ScalarEvent scalar
            ? scalar(scalar, line)
            : collection((CollectionStartEvent) event, line, depth);
    event
        .getAnchor()
        .ifPresent(name -> anchors.put(name.getValue(), new Anchored(node, size - before)));
    return node;
  }

  private Node scalar(ScalarEvent event, int line) {
    if (event.getTag().filter(tag -> !tag.equals(STRING_TAG)).isPresent()) {
      throw invalid(
          label,
          line,
          "has a value that starts with '!', which YAML takes for a tag",
          "Put the value in quotes. For an environment variable, write ${NAME}.");
    }
    grow(event.getValue().length(), line);
    return new Node.Scalar(line, event.getValue(), event.isPlain() && event.getTag().isEmpty());
  }

  private Node collection(CollectionStartEvent start, int line, int depth) {
    List<Node> items = new ArrayList<>();
    while (events.next() instanceof NodeEvent item) {
      items.add(node(item, depth + 1));
    }
    if (start.getEventId() == Event.ID.SequenceStart) {
      return new Node.Sequence(line, items);
    }
    Map<String, Node.Entry> entries = new LinkedHashMap<>();
    for (int i = 0; i < items.size(); i += 2) {
      if (!(items.get(i) instanceof Node.Scalar name)) {
        throw invalid(
            label,
            items.get(i).line(),
            "has a list or a mapping where a name belongs",
            "Write 'name: value'. A parameter is written ${name}.");
      }
      Node.Entry earlier = entries.put(name.text(), new Node.Entry(name.line(), items.get(i + 1)));
      if (earlier != null) {
        throw invalid(
            label,
            name.line(),
            "repeats '" + name.text() + "' of line " + earlier.line(),
            "Keep one of the two.");
      }
    }
    return new Node.Mapping(line, entries);
  }

  private void grow(long characters, int line) {
    size += characters;
    if (size > MOST_EXPANDED) {
      throw new FreshetException(
          ErrorCode.LIMIT_EXCEEDED,
          label + " line " + line + " has aliases that expand the file past 4 MiB.",
          "Use fewer aliases.");
    }
  }

  private static FreshetException syntaxError(
      MarkedYamlEngineException e, String text, String label) {
    int line = lineOf(e.getProblemMark());
    int opened = e.getContextMark().isPresent() ? lineOf(e.getContextMark()) : line;
    String context =
        e.getContext() == null || opened == line
            ? ""
            : " (" + e.getContext() + " from line " + opened + ")";
    // The parser often notices a mistake one line late.
    List<String> written = text.lines().limit(line).skip(Math.max(0, line - 2)).toList();
    return invalid(
        label, line, "is not valid YAML: " + e.getProblem().strip() + context, remedyFor(written));
  }

  private static String remedyFor(List<String> lines) {
    String last = lines.isEmpty() ? "" : lines.get(lines.size() - 1);
    if (last.matches(" *\t.*")) {
      return "Indent with spaces: YAML does not allow tabs there.";
    }
    if (last.startsWith("```")) {
      return "Remove the Markdown fence around the YAML.";
    }
    if (lines.stream().anyMatch(line -> line.contains("\u00a0"))) {
      return "There is a no-break space on or just above that line. Replace it with a plain one.";
    }
    return last.contains("${")
        ? "Inside [ ] or { }, a value with ${name} needs quotes around it."
        : "Check the indentation, brackets and quotes. A value that holds ': ' needs quotes.";
  }

  private static int lineOf(Optional<Mark> mark) {
    return mark.map(at -> at.getLine() + 1).orElse(1);
  }

  private static FreshetException invalid(String label, int line, String problem, String remedy) {
    return new FreshetException(
        ErrorCode.INVALID_PIPELINE, label + " line " + line + " " + problem + ".", remedy);
  }
}
