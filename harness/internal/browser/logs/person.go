package logs

// Refusal says why the address policy refused a failed request, or returns "".
func (l *Log) Refusal(failed Request) string { return l.refusal(&exchange{Request: failed}) }
