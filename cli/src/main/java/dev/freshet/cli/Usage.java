package dev.freshet.cli;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Model.PositionalParamSpec;
import picocli.CommandLine.ScopeType;

/**
 * Declares what a command takes, in the order of its help. Each value is there once the line is
 * parsed. Picocli's annotations would do the same, but to read them takes a tenth of a short run.
 */
final class Usage {
  private final CommandSpec command;
  private final ScopeType scope;

  /** With {@link ScopeType#INHERIT}, subcommands take the options too. */
  Usage(CommandSpec command, ScopeType scope) {
    this.command = command;
    this.scope = scope;
  }

  Supplier<Boolean> flag(String name, String description) {
    return add(named(name, description).type(boolean.class).initialValue(false))::getValue;
  }

  <T> Supplier<Optional<T>> option(String name, String label, Class<T> type, String description) {
    OptionSpec option = add(named(name, description).paramLabel(label).type(type));
    return () -> Optional.ofNullable(option.getValue());
  }

  <T> Supplier<T> required(String name, String label, Class<T> type, String description) {
    OptionSpec option = add(named(name, description).paramLabel(label).type(type).required(true));
    return () -> requireNonNull(option.getValue());
  }

  <T> Supplier<List<T>> repeated(String name, String label, Class<T> type, String description) {
    OptionSpec option =
        add(named(name, description).paramLabel(label).type(List.class).auxiliaryTypes(type));
    return () -> requireNonNullElse(option.getValue(), List.of());
  }

  /** A repeated option of the form {@code NAME=VALUE}. */
  Supplier<Map<String, String>> pairs(String name, String label, String description) {
    OptionSpec option =
        add(
            named(name, description)
                .paramLabel(label)
                .type(Map.class)
                .auxiliaryTypes(String.class, String.class));
    return () -> requireNonNullElse(option.getValue(), Map.of());
  }

  <T> Supplier<T> argument(String label, Class<T> type, String description) {
    PositionalParamSpec argument = add(next(label, description).arity("1").type(type));
    return () -> requireNonNull(argument.getValue());
  }

  <T> Supplier<Optional<T>> optionalArgument(String label, Class<T> type, String description) {
    PositionalParamSpec argument = add(next(label, description).arity("0..1").type(type));
    return () -> Optional.ofNullable(argument.getValue());
  }

  /** All of a command's arguments, of which there must be one. */
  <T> Supplier<List<T>> arguments(String label, Class<T> type, String description) {
    PositionalParamSpec all =
        add(
            next(label, description)
                .index("*")
                .arity("1..*")
                .type(List.class)
                .auxiliaryTypes(type));
    return () -> requireNonNull(all.getValue());
  }

  private OptionSpec.Builder named(String name, String description) {
    return OptionSpec.builder(name).description(description).scopeType(scope);
  }

  private PositionalParamSpec.Builder next(String label, String description) {
    return PositionalParamSpec.builder()
        .index(String.valueOf(command.positionalParameters().size()))
        .paramLabel(label)
        .description(description);
  }

  private OptionSpec add(OptionSpec.Builder draft) {
    OptionSpec option = draft.build();
    command.addOption(option);
    return option;
  }

  private PositionalParamSpec add(PositionalParamSpec.Builder draft) {
    PositionalParamSpec argument = draft.required(draft.arity().min() > 0).build();
    command.addPositional(argument);
    return argument;
  }
}
