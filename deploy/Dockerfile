# From the checkout's root: docker build --file deploy/Dockerfile --tag motorlens .

FROM python:3.14-slim AS build
COPY . /source
RUN python -m venv /opt/motorlens \
    && /opt/motorlens/bin/pip install --no-cache-dir --constraint /source/requirements.txt "/source[s3]"
# The image holds the networks, so that no container downloads anything.
RUN MOTORLENS_NETWORKS=/opt/motorlens/networks /opt/motorlens/bin/motorlens fetch_networks

FROM python:3.14-slim
COPY --from=build /opt/motorlens /opt/motorlens
RUN useradd --create-home --uid 1000 motorlens && install --directory --owner=motorlens --mode=700 /data
ENV PATH=/opt/motorlens/bin:$PATH MOTORLENS_HOME=/data MOTORLENS_NETWORKS=/opt/motorlens/networks
USER motorlens
WORKDIR /data
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["motorlens"]
CMD ["serve", "--host", "0.0.0.0"]
