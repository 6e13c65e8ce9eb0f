package service

import (
	"context"
	"fmt"
	"io"
	"os"

	"quern/internal/refusal"
)

// Content is a file on its way from a caller.
type Content struct {
	io.Reader
	// AtLeast is a size that it is known to reach, so that a file far past a limit is refused unread.
	AtLeast int64
}

// spool copies content to disk, so that a slow client holds no connection to the store. Call remove when it has been read.
// limit is the service plan's field that limitMB came from.
func (s *Service) spool(ctx context.Context, caller Caller, content Content, limitMB int, limit string) (file *os.File, remove func(), err error) {
	allowed := int64(limitMB) << 20
	tooLarge := refusal.OverLimit(limit, "The file is larger than %d MB, the service plan's limit (%s).", limitMB, limit)
	if content.AtLeast > allowed {
		return nil, nil, s.counted(ctx, caller, tooLarge)
	}
	if file, remove, err = s.scratch.NewFile(); err != nil {
		return nil, nil, err
	}
	copied, err := io.Copy(file, io.LimitReader(content, allowed+1))
	if err == nil {
		_, err = file.Seek(0, io.SeekStart)
	}
	switch {
	case copied > allowed:
		err = s.counted(ctx, caller, tooLarge)
	case err != nil:
		err = fmt.Errorf("receive a file: %w", err)
	default:
		return file, remove, nil
	}
	remove()
	return nil, nil, err
}
