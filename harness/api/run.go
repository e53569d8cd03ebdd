package api

// PathRun starts a program in the workspace machine. The request is a
// guest.Program, and the stream that follows is for guest.NewProcess.
const PathRun = "/v1/run"
