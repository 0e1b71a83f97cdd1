package dev.freshet.spi;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What one load changes, and the rules that must hold first. Immutable. */
public final class Plan {
  private final Edit target;
  private final Map<String, Edit> states;
  private final List<Guard> guards;

  private Plan(Edit target, Map<String, Edit> states, List<Guard> guards) {
    this.target = target;
    this.states = Collections.unmodifiableMap(states);
    this.guards = List.copyOf(guards);
  }

  /** A plan that edits the target. */
  public static Plan of(Edit target) {
    return new Plan(target, Map.of(), List.of());
  }

  /** Also edits a state, in the same commit. */
  public Plan withState(String name, Edit edit) {
    Map<String, Edit> more = new LinkedHashMap<>(states);
    more.put(name, edit);
    return new Plan(target, more, guards);
  }

  /** Adds a rule. Rules are checked in order, before anything is written. */
  public Plan guardedBy(Guard guard) {
    List<Guard> more = new ArrayList<>(guards);
    more.add(guard);
    return new Plan(target, states, more);
  }

  /** The edit of the target. */
  public Edit target() {
    return target;
  }

  /** The edits of states, by name. */
  public Map<String, Edit> states() {
    return states;
  }

  /** The rules. */
  public List<Guard> guards() {
    return guards;
  }
}
