# docs/home.md says how to run it.
services:
  steward:
    build: .
    restart: unless-stopped
    ports: ["8787:8787"]
    environment:
      # A container cannot tell the address at which phones reach its host.
      STEWARD_PUBLIC_URL: ${STEWARD_PUBLIC_URL:?put the address for phones in .env, such as http://192.168.1.20:8787}
    volumes: ["data:/data"]
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]

volumes:
  data:
