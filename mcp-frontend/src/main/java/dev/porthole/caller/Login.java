package dev.porthole.caller;

/** What a request's credentials came to. */
public sealed interface Login permits Caller, LoginFailure {}
