"""One reader for each kind of answer: an option, yes or no, a number, a date, a time, a code, a name, a refusal."""
