package secret

import "testing"

func TestOption(t *testing.T) {
	for _, c := range [][3]string{
		{"url", "postgres://app:s3cret@db:5432/shop", "postgres://app:********@db:5432/shop"},
		{"url", "redis://:a@b/c#@cache", "redis://:********@cache"},
		{"url", "postgres://app@db:5432/shop?password=x&sslmode=disable", "postgres://app@db:5432/shop?password=********&sslmode=disable"},
		{"url", `host=db password = 'a b\' c' user=app`, "host=db password = ******** user=app"},
		{"url", "postgres://app:${PASSWORD}@db/shop", "postgres://app:${PASSWORD}@db/shop"},
		{"url", "postgres://app@db:5432/shop", "postgres://app@db:5432/shop"},
		{"url", "nats://t0ken@broker:4222", "nats://********@broker:4222"},
		{"password", "s3cret", "********"},
		{"password", "${PASSWORD}", "${PASSWORD}"},
		{"headers", `{"X-Api-Key": "a\"b", "Accept": "text/plain", "Cookie": "${JAR}"}`, `{"X-Api-Key": "********", "Accept": "text/plain", "Cookie": "${JAR}"}`},
		{"key", "card:{id}", "card:{id}"},
	} {
		if got := Option(c[0], c[1]); got != c[2] {
			t.Errorf("%s = %q is shown as %q, want %q", c[0], c[1], got, c[2])
		}
	}
}

func TestSQL(t *testing.T) {
	const text = `WITH (url = 'redis://:it''s@cache', password = 'abc', url = 'host=db password=xy', key = 'a@b', headers = '{"X-Auth":"ab"}')`
	const want = `WITH (url = 'redis://:*****@cache', password = '***', url = 'host=db password=**', key = 'a@b', headers = '{"X-Auth":"**"}')`
	if got := SQL(text); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}
