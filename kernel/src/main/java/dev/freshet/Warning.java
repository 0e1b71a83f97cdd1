package dev.freshet;

import java.io.Serializable;

/**
 * Something that a user should know about a run that went on.
 *
 * @param code stable, in upper case
 * @param message what happened and what to do about it
 */
public record Warning(String code, String message) implements Serializable {}
