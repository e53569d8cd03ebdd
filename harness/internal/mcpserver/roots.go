//nolint:staticcheck // roots are deprecated from 2026-07-28 on, but desktop clients offer nothing else
package mcpserver

import (
	"context"
	"io"
	"net/url"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// rootsTimeout bounds the wait for a client that offers roots and never sends them.
const rootsTimeout = 5 * time.Second

// ServeAtRoot is [Server.Serve] for a client whose workspace is not known yet.
// The first tool call passes the client's first root folder to open, or "" if
// it has none.
func (s *Server) ServeAtRoot(ctx context.Context, stream io.ReadWriteCloser, open func(folder string) (Session, error)) error {
	var (
		mu      sync.Mutex
		session Session
	)
	return s.serve(ctx, stream, func(ctx context.Context, request *mcp.CallToolRequest) (Session, *mcp.CallToolResult) {
		mu.Lock()
		defer mu.Unlock()
		if session != nil {
			return session, nil
		}
		roots, question := listRoots(ctx, request)
		if question != nil {
			return nil, question
		}
		err := ctx.Err() // a cancelled call has not learnt that there are no roots
		if err == nil {
			session, err = open(firstFolder(roots))
		}
		if err != nil {
			session = nil
			return nil, failure(err)
		}
		return session, nil
	})
}

// listRoots returns the client's roots, or the result that asks for them.
func listRoots(ctx context.Context, request *mcp.CallToolRequest) ([]*mcp.Root, *mcp.CallToolResult) {
	if offers := request.ClientCapabilities(); offers == nil || offers.RootsV2 == nil {
		return nil, nil
	}
	if answer, ok := request.Params.InputResponses["roots"].(*mcp.ListRootsResult); ok {
		return answer.Roots, nil
	}
	if request.Params.RequestState != "" {
		return nil, nil // asked already, and declined
	}
	if version, _ := request.Params.Meta[mcp.MetaKeyProtocolVersion].(string); version >= statelessVersion {
		return nil, &mcp.CallToolResult{InputRequests: mcp.InputRequestMap{"roots": &mcp.ListRootsParams{}}, RequestState: "roots"}
	}
	ctx, cancel := context.WithTimeout(ctx, rootsTimeout)
	defer cancel()
	answer, err := request.Session.ListRoots(ctx, nil)
	if err != nil {
		return nil, nil
	}
	return answer.Roots, nil
}

func firstFolder(roots []*mcp.Root) string {
	for _, root := range roots {
		if root == nil {
			continue
		}
		if uri, err := url.Parse(root.URI); err == nil && uri.Scheme == "file" && (uri.Host == "" || uri.Host == "localhost") {
			return uri.Path
		}
	}
	return ""
}
